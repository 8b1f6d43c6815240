"""What all models need, and the stock models of search. On a CPU a model runs as a cached graph, so only
the modules that build, train or export a network import torch."""
