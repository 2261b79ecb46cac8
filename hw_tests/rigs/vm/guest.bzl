"""What a test that boots a guest needs."""

# For `env_inherit`: they say where ci/setup left the kernel.
GUEST_ENVIRONMENT = ["HOME", "XDG_CACHE_HOME"]
