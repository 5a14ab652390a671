"""How results show and save themselves: as text, tables, pictures and notebook HTML."""
