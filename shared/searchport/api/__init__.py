"""The core under every interface: typed requests in, whole typed results out."""
