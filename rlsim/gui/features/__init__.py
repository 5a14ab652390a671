"""What plugs into the main window: menus, actions, tabs and pages."""
