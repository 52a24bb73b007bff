"""Every command of the window, declared once. Menus, buttons and shortcuts all come from here.

Each module offers its commands in a tuple named `GROUPS`.
"""
