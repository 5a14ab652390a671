"""Loss landscapes over two parameters, and an optimizer's path down one."""
