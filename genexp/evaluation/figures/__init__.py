"""Pictures and sounds that show how a model is doing."""
