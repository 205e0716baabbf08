"""Commands on a trained model: files in, files out."""
