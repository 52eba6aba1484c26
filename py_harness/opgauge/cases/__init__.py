"""Cases: the forms in which each op is called, and the inputs that it is fed."""
