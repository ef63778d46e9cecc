"""Reading CSV and CGATS tables as people save them."""
