"""The neural network, and the model directory. Only the modules that define or export the network import torch."""
