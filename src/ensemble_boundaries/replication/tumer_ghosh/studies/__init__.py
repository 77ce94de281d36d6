"""Stage 1: simulate Tumer and Ghosh's theory, and train networks to test it on."""
