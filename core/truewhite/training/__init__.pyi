from . import cor_wgan as cor_wgan
from . import loop as loop
