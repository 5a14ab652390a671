"""The commands of the Edit, View, Run and Help menus."""
