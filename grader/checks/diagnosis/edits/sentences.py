"""What several kinds of edit say of the code that they mend. The change itself is left to the hint.

<old> stands for the text that the edit replaces, <new> for its replacement, and <part> for the expression
round them, all as the student wrote them.
"""

AXIS = "<part> goes by the wrong axis."
BRACKETS = "<part> is grouped wrongly: a pair of brackets is missing or misplaced."
COMPARISON = "<part> is not the comparison that is needed."
EQUALITY = "<part> decides wrongly when its two sides are equal."
EXCHANGED = "<old> and <new> have changed places in <part>."
FIXED = "<old> is a fixed number in <part>, where one that depends on the input is needed."
FUNCTION = "<old> is not the function that is needed in <part>."
INDEX = "<part> picks the wrong entries."
MISSPELT = "<old> is not the name that is needed."
NUMBER = "<old> is not the right number in <part>."
OPERATOR = "<old> is not the operator that <part> needs."
OPTION = "<part> needs other options."
REVERSED = "<part> compares the wrong way round."
SIGN = "A sign is wrong in <part>."
SIZE = "<old> is not the size that is needed here."
TYPE = "<part> has the wrong type of number."
VARIABLE = "<old> is the wrong variable in <part>."

# One misunderstanding, such as which axis is which, shows in several places.
REPEATABLE = {AXIS, COMPARISON, EQUALITY, FUNCTION, MISSPELT, NUMBER, OPERATOR, REVERSED, TYPE, VARIABLE}
