#include "ptx/opcode.h"

#include "failure.h"

#include <sstream>

std::optional<Type> type_named(const std::string &name) {
    if (name == "pred")
        return Type{1, 0, 1, false};
    for (unsigned bits : {8U, 16U, 32U, 64U}) {
        if (name.empty() || name.substr(1) != std::to_string(bits))
            continue;
        uint64_t top = 1ULL << (bits - 1);
        if (std::strchr(bits < 32 ? "bus" : "busf", name[0]))
            return Type{top | (top - 1), name[0] == 's' ? top : 0, bits, name[0] == 'f'};
    }
    return std::nullopt;
}

Opcode::Opcode(const std::string &text) {
    std::istringstream parts(text);
    std::getline(parts, name, '.');
    for (std::string part; std::getline(parts, part, '.');) {
        if (auto type = type_named(part))
            types.push_back(*type);
        else
            modifiers.push_back(part);
    }
}

bool Opcode::take(const char *modifier) {
    auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
    if (found == modifiers.end())
        return false;
    modifiers.erase(found);
    return true;
}

int Opcode::take_one(std::initializer_list<const char *> choices) {
    for (const auto &choice : choices)
        if (take(choice))
            return int(&choice - choices.begin());
    return -1;
}

std::optional<Space> Opcode::take_space() {
    int position = take_one({"global", "shared", "param"});
    return position < 0 ? std::nullopt : std::optional(Space(position));
}

void decode(const std::string &text, Instruction &instruction) {
    Opcode opcode(text);
    if (!opcode.types.empty()) {
        instruction.type = opcode.types.front();
        instruction.source = opcode.types.back();
    }
    for (auto decoder :
         {decode_control, decode_access, decode_conversion, decode_comparison, decode_integer})
        if (!instruction.run)
            decoder(opcode, instruction);
    bool stray_result = instruction.second_result != slot_sink && opcode.name != "shfl";
    if (!instruction.run || !opcode.modifiers.empty() || stray_result)
        unsupported("the instruction " + text);
}
