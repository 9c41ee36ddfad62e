"""The pretrained models that rank and read passages. They are fetched by name, converted once, and run in int8."""
