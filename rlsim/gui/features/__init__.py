"""What plugs into the main window: menus, actions, tabs and pages. A new feature is one class and one line here."""

# As "module:class", in the order that they are made, which is that of their menu items.
FEATURES = (
    "appearance:Appearance",
    "files:Files",
    "importing:Importing",
    "editing:Editing",
    "transport:Transport",
    "viewing:Viewing",
    "details:Details",
    "feedback:Judging",
    "beginnings:Beginnings",
    "comparing:Comparing",
    "policies:Policies",
    "agents:Agents",
    "figures:Figures",
    "homework:Homework",
    "recovery:Recovery",
    "revealing:Revealing",
    "polling:Polling",
    "scenes:Scenes",
    "clicking:Clicking",
    "presenting:Presenting",
    "authoring:Authoring",
    "lessons:Lessons",
    "lessons:LessonRecovery",
    "helping:Helping",
)
