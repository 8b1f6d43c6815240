"""Loading and running models. On a CPU a converted model runs in 8 bits under CTranslate2, so only the
modules that build, train or convert a network import torch."""
