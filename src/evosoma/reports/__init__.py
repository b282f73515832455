"""One HTML page of figures and tables, from what runs and studies have stored so far."""
