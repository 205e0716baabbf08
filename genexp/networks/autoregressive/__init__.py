"""Networks that look only backwards."""
