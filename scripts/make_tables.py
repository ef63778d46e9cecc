"""Write the CIE table that the core ships: python -m scripts.make_tables"""

from pathlib import Path

import colour
import numpy as np

TABLE = Path(__file__).parents[1] / "core/truewhite/color/cie1931.csv"


def main() -> None:
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    rows = np.column_stack([observer.wavelengths, observer.values])[::2]
    header = "CIE 1931 2-degree observer (CIE 15:2004): nm, x, y, z. Written by scripts/make_tables.py."
    np.savetxt(TABLE, rows, fmt="%.7g", delimiter=",", header=header)


if __name__ == "__main__":
    main()
