"""From a result to text, tables and figures."""
