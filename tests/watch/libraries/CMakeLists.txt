# The mistakes in the libraries' calls.

# Libraries that are missing or loaded twice, and the fallback to the CPU.

# What must pass through the hook unchanged.

# Failing calls on purpose.
