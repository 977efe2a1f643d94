/* An opcode and its modifiers. A decoder takes those that it implements, and an instruction with
 * any left over is refused. */
#ifndef DOUBLE_OPCODE_H
#define DOUBLE_OPCODE_H

#include "ptx/program.h"

#include <initializer_list>
#include <optional>

/* Of "u32" and the like. */
std::optional<Type> type_named(const std::string &name);

struct Opcode {
    explicit Opcode(const std::string &text);

    bool take(const char *modifier);
    /* The position in the list of the one that was there, or -1. */
    int take_one(std::initializer_list<const char *> choices);
    std::optional<Space> take_space();

    std::string name;
    std::vector<std::string> modifiers;
    std::vector<Type> types;
};

/* Each sets `run` and what that needs, if the opcode is one of its own. */
void decode_integer(Opcode &opcode, Instruction &instruction);
void decode_conversion(Opcode &opcode, Instruction &instruction);
void decode_comparison(Opcode &opcode, Instruction &instruction);
void decode_access(Opcode &opcode, Instruction &instruction);
void decode_control(Opcode &opcode, Instruction &instruction);

/* Completes an instruction whose operands are set. */
void decode(const std::string &text, Instruction &instruction);

#endif
