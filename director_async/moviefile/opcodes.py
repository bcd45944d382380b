"""Lingo's operations. Comments give the stack (top on the right) and the decoded operand.

``args`` is one stack value made by ARGS or ARGS_FOR_RESULT. ``range`` is eight values: first and
last char, word, item and line. ``[lib]`` is a cast library, on the stack from Director 5 on.
``var`` depends on a `VariableKind`.
"""

from enum import IntEnum


class Op(IntEnum):
    """Values are the one-byte opcodes. Several encodings of one operation share one member."""

    UNKNOWN = 0x00  # operand: the opcode; JavaScript-syntax handlers hold one
    EXIT = 0x01
    PUSH_CONSTANT = 0x44  # -> v; operand: the int, float or str itself
    MULTIPLY = 0x04
    ADD = 0x05
    SUBTRACT = 0x06
    DIVIDE = 0x07
    MOD = 0x08
    NEGATE = 0x09
    JOIN = 0x0A
    JOIN_WITH_SPACE = 0x0B
    LESS = 0x0C
    LESS_OR_EQUAL = 0x0D
    NOT_EQUAL = 0x0E
    EQUAL = 0x0F
    GREATER = 0x10
    GREATER_OR_EQUAL = 0x11
    AND = 0x12
    OR = 0x13
    NOT = 0x14
    CONTAINS = 0x15
    STARTS = 0x16
    GET_CHUNK = 0x17  # range text -> part
    HILITE_CHUNK = 0x18  # range field [lib] ->
    INTERSECTS = 0x19
    WITHIN = 0x1A
    GET_FIELD = 0x1B  # field [lib] -> text
    BEGIN_TELL = 0x1C  # window ->
    END_TELL = 0x1D
    MAKE_LIST = 0x1E  # args -> list
    MAKE_PROPERTY_LIST = 0x1F  # args -> property list
    SWAP = 0x21
    ARGS = 0x42  # n values -> args, for a call made as a statement; operand: n
    ARGS_FOR_RESULT = 0x43  # the same, for a call that pushes one result
    PUSH_SYMBOL = 0x45  # operand: name
    PUSH_REFERENCE = 0x46  # -> reference to a variable; operand: name
    GET_GLOBAL = 0x49  # operand: name
    GET_PROPERTY = 0x4A  # operand: name
    GET_ARGUMENT = 0x4B  # operand: index into Handler.arguments
    GET_LOCAL = 0x4C  # operand: index into Handler.locals
    SET_GLOBAL = 0x4F
    SET_PROPERTY = 0x50
    SET_ARGUMENT = 0x51
    SET_LOCAL = 0x52
    JUMP = 0x53  # operand: index into Handler.code, forwards or backwards
    JUMP_IF_FALSE = 0x55  # v ->
    CALL_LOCAL = 0x56  # args -> [r]; operand: index into Script.handlers
    CALL = 0x57  # args -> [r]; operand: name
    CALL_VARIABLE = 0x58  # args var -> [r], the old `name(word, ...)`; operand: VariableKind
    PUT = 0x59  # v var ->; operand: 16 * PutMode + VariableKind
    PUT_CHUNK = 0x5A  # v range var ->; operand as for PUT
    DELETE_CHUNK = 0x5B  # range var ->; operand: VariableKind
    GET_NUMBERED = 0x5C  # selectors id -> v; operand: group
    SET_NUMBERED = 0x5D  # selectors v id ->; operand: group
    GET_THE = 0x5F  # -> v; operand: name
    SET_THE = 0x60  # v ->; operand: name
    GET_OBJECT_PROPERTY = 0x61  # object -> v; operand: name
    SET_OBJECT_PROPERTY = 0x62  # object v ->; operand: name
    CALL_TOLD = 0x63  # args -> [r], in the `tell` target; operand: name
    PEEK = 0x64  # -> the stack's item at depth n, again; operand: n
    POP = 0x65  # n values ->; operand: n
    CALL_THE = 0x66  # empty args -> v; operand: name
    CALL_METHOD = 0x67  # args -> [r], on the first argument; operand: name
    PUSH_CHUNK_REFERENCE = 0x6D  # var -> reference; operand: VariableKind
    GET_CHAINED_PROPERTY = 0x70  # object -> v, inside a dotted chain; operand: name
    GET_TOP_LEVEL = 0x72  # -> `_movie`, `_player`...; operand: name
    NEW_OBJECT = 0x73  # args -> object; operand: "script", "timeout" or "xtra"


class VariableKind(IntEnum):
    """What ``var`` is on the stack."""

    GLOBAL = 1  # a reference; the files' second code for globals is decoded to this one
    PROPERTY = 3  # a reference
    ARGUMENT = 4  # an index into Handler.arguments
    LOCAL = 5  # an index into Handler.locals
    FIELD = 6  # field [lib]


class PutMode(IntEnum):
    INTO = 1
    AFTER = 2
    BEFORE = 3
