"""Ships that are not written one to a row. Each layout is rearranged into tables that are."""
