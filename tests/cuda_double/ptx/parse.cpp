/* Reads PTX's directives, scopes and operands. */
#include "failure.h"
#include "ptx/opcode.h"
#include "ptx/tokens.h"

#include <set>

namespace {

struct Variable {
    std::string name;
    Space space = Space::global;
    size_t element = 0, size = 0, alignment = 0; /* The size of an extern array is 0. */
    uint64_t address = 0;                        /* Of a global one. */
};

struct Entry {
    std::string name;
    std::vector<Variable> parameters;
    Cursor body;
};

using Variables = std::map<std::string, Variable>;

size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* From the state space to the end of the dimensions. */
Variable read_variable(Cursor &in) {
    Variable variable;
    const std::string &directive = in.next();
    std::optional<Space> space = Opcode(directive).take_space();
    if (!space)
        unsupported("the directive " + directive);
    variable.space = *space;
    bool pointer = false;
    while (in.peek()[0] == '.') {
        const std::string &word = in.next();
        if (auto type = type_named(word.substr(1)))
            variable.element = type->bits / 8;
        else if (word == ".align") /* After .ptr it describes what is pointed to. */
            variable.alignment = std::max(variable.alignment, in.number() * !pointer);
        else if (word == ".ptr")
            pointer = true;
        else if (!pointer)
            unsupported("a variable that is " + word);
    }
    variable.name = in.next();
    if (!variable.element)
        unsupported("the declaration of " + variable.name);
    variable.size = variable.element;
    variable.alignment = std::max(variable.alignment, variable.element);
    for (; in.accept("["); in.expect("]"))
        variable.size *= in.at_number() ? in.number() : 0;
    return variable;
}

/* Reads `item, item, ...` and the closing token. */
template <class Read>
void read_list(Cursor &in, const char *close, Read read) {
    if (in.accept(close))
        return;
    do
        read();
    while (in.accept(","));
    in.expect(close);
}

class KernelBuilder {
public:
    explicit KernelBuilder(const Variables &of_module) : module_variables(of_module) {}

    Kernel build(const Entry &entry) {
        kernel.name = entry.name;
        kernel.registers.resize(fixed_slots);
        Scope &parameters = scopes.emplace_back();
        for (const Variable &parameter : entry.parameters) {
            parameters.names[parameter.name] = place(parameter, kernel.parameter_bytes);
            kernel.parameters.push_back({kernel.parameter_bytes - parameter.size, parameter.size});
        }
        Cursor in = entry.body;
        read_tuning(in);
        read_scope(in);
        emit("ret", {});
        kernel.dynamic_shared_offset = round_up(kernel.shared_bytes, dynamic_alignment);
        kernel.registers[dynamic_shared] = window_start + kernel.dynamic_shared_offset;
        return std::move(kernel);
    }

private:
    struct Symbol {
        uint32_t slot;
        Space space = Space::global;
    };
    struct Scope {
        std::map<std::string, Symbol> names;
        std::set<std::string> families; /* The %r of %r<9>, whose slots are made when used. */
    };

    const Variables &module_variables;
    Kernel kernel;
    std::vector<Scope> scopes;
    std::map<uint64_t, uint32_t> constants;
    uint32_t dynamic_shared = slot_sink;
    size_t dynamic_alignment = 1;
    std::string statement;

    uint32_t new_slot(uint64_t value = 0xdeadbeefdeadbeef) {
        kernel.registers.push_back(value);
        return uint32_t(kernel.registers.size() - 1);
    }

    uint32_t constant(uint64_t value) {
        auto [found, added] = constants.try_emplace(value);
        return added ? found->second = new_slot(value) : found->second;
    }

    Symbol place(const Variable &variable, size_t &used) {
        size_t offset = round_up(used, variable.alignment);
        used = offset + variable.size;
        return {constant(window_start + offset), variable.space};
    }

    Symbol define(const Variable &variable) {
        if (variable.space == Space::global)
            return {constant(variable.address), Space::global};
        if (variable.space == Space::param) /* An argument of a call, which is not stored. */
            return {constant(0), Space::param};
        if (variable.size == 0) {
            dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
            if (dynamic_shared == slot_sink)
                dynamic_shared = new_slot();
            return {dynamic_shared, Space::shared};
        }
        return place(variable, kernel.shared_bytes);
    }

    Symbol look_up(const std::string &name) {
        std::string family = name.substr(0, name.find_last_not_of("0123456789") + 1);
        for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
            if (auto found = scope->names.find(name); found != scope->names.end())
                return found->second;
            if (family != name && scope->families.count(family))
                return scope->names[name] = {new_slot()};
        }
        if (auto found = module_variables.find(name); found != module_variables.end())
            return scopes.front().names[name] = define(found->second);
        static const std::array<const char *, fixed_slots> fixed = {
            "%tid.x",   "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z", "%ctaid.x",
            "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "_"};
        auto found = std::find(fixed.begin(), fixed.end(), name);
        if (found == fixed.end())
            unsupported("the name " + name);
        return {uint32_t(found - fixed.begin())};
    }

    void emit(const std::string &opcode, Instruction instruction) {
        if (!instruction.guard)
            instruction.guard = constant(1);
        if (!instruction.second_result)
            instruction.second_result = slot_sink;
        decode(opcode, instruction);
        kernel.code.push_back(instruction);
        kernel.text.push_back(statement);
    }

    static void add_operand(Instruction &instruction, uint32_t slot) {
        if (instruction.operands == instruction.slots.size())
            unsupported("room for so many operands");
        instruction.slots[instruction.operands++] = slot;
    }

    uint32_t read_value(Cursor &in) {
        return in.at_number() ? constant(in.number()) : look_up(in.next()).slot;
    }

    void read_operand(Cursor &in, Instruction &instruction) {
        if (in.accept("{")) {
            instruction.mode = instruction.operands == 0; /* Tells mov which side is the vector. */
            read_list(in, "}", [&] { add_operand(instruction, read_value(in)); });
        } else if (in.accept("[")) {
            Symbol base = look_up(in.next());
            add_operand(instruction, base.slot);
            instruction.space = base.space;
            if (in.accept("+"))
                instruction.offset = int64_t(in.number());
            in.expect("]");
        } else {
            add_operand(instruction, read_value(in));
            if (in.accept("|"))
                instruction.second_result = read_value(in);
        }
    }

    void read_instruction(Cursor &in) try {
        statement = in.statement();
        Instruction instruction;
        if (in.accept("@")) {
            instruction.guard_value = !in.accept("!");
            instruction.guard = look_up(in.next()).slot;
        }
        const std::string &opcode = in.next();
        if (opcode == "call.uni") {
            in.expect("__assertfail");
            in.skip_past(";");
            return emit("__assertfail", instruction);
        }
        read_list(in, ";", [&] { read_operand(in, instruction); });
        emit(opcode, instruction);
    } catch (Failure &failure) {
        failure.why += ", at `" + statement + "`";
        throw;
    }

    void read_registers(Cursor &in) {
        if (!type_named(in.peek().substr(1)))
            unsupported("registers of type " + in.peek());
        in.next();
        read_list(in, ";", [&] {
            const std::string &name = in.next();
            if (in.accept("<")) {
                scopes.back().families.insert(name);
                in.skip_past(">");
            } else {
                scopes.back().names[name] = {new_slot()};
            }
        });
    }

    void read_label(Cursor &in) {
        const std::string &name = in.next();
        in.expect(":");
        kernel.registers[look_up(name).slot] = kernel.code.size();
    }

    /* Labels may be used before they are defined. */
    void declare_labels(Cursor in) {
        while (!in.accept("}")) {
            const std::string &token = in.next();
            if (token == "{")
                in.skip_past("}");
            else if (in.peek() == ":")
                scopes.back().names[token] = {new_slot()};
        }
    }

    void read_scope(Cursor &in) {
        in.expect("{");
        scopes.emplace_back();
        declare_labels(in);
        while (!in.accept("}")) {
            const std::string &first = in.peek();
            if (first == "{") {
                read_scope(in);
            } else if (in.accept(".reg")) {
                read_registers(in);
            } else if (in.accept(".pragma") || first == ";") {
                in.skip_past(";");
            } else if (first[0] == '.') {
                Variable variable = read_variable(in);
                if (variable.space == Space::global)
                    unsupported("a global variable inside a kernel: " + variable.name);
                scopes.back().names[variable.name] = define(variable);
                in.expect(";");
            } else if (in.peek(1) == ":") {
                read_label(in);
            } else {
                read_instruction(in);
            }
        }
        scopes.pop_back();
    }

    void read_tuning(Cursor &in) {
        while (in.peek() != "{") {
            const std::string &directive = in.next();
            Extent extent{1, 1, 1};
            for (size_t i = 0; i < 3 && (i ? in.accept(",") : in.at_number()); i++)
                extent[i] = unsigned(in.number());
            if (directive == ".maxntid")
                kernel.max_block = extent;
            else if (directive == ".reqntid")
                kernel.required_block = extent;
            else
                unsupported("the directive " + directive);
        }
    }
};

/* What has no initialiser is zero. */
void initialise(Cursor &in, const Variable &variable, uint8_t *bytes) {
    std::memset(bytes, 0, variable.size);
    if (!in.accept("="))
        return;
    size_t offset = 0;
    in.expect("{");
    read_list(in, "}", [&] {
        uint64_t value = in.number();
        require(offset < variable.size, "an initialiser is too long", CUDA_ERROR_INVALID_PTX);
        std::memcpy(bytes + offset, &value, variable.element);
        offset += variable.element;
    });
}

Entry read_entry(Cursor &in) {
    Entry entry{in.next(), {}, {}};
    if (in.accept("("))
        read_list(in, ")", [&] { entry.parameters.push_back(read_variable(in)); });
    entry.body = in;
    while (in.next() != "{") {
    }
    in.skip_past("}");
    return entry;
}

/* Only the prototype of __assertfail. */
void read_function(Cursor &in) {
    if (in.accept("("))
        in.skip_past(")");
    const std::string &name = in.next();
    if (name != "__assertfail")
        unsupported("calls, such as that of " + name);
    in.skip_past(";");
}

} // namespace

std::vector<Kernel> parse_ptx(const std::string &text,
                              const std::function<Allocation &(size_t)> &allocate) {
    std::vector<std::string> tokens = tokenize(text);
    Variables variables;
    std::vector<Entry> entries;
    for (Cursor in{&tokens, 0}; !in.done();) {
        if (in.accept(".visible") || in.accept(".extern"))
            continue;
        if (in.accept(".version") || in.accept(".target")) {
            in.next();
        } else if (in.accept(".address_size")) {
            in.expect("64");
        } else if (in.accept(".section")) {
            while (in.next() != "{") {
            }
            in.skip_past("}");
        } else if (in.accept(".entry")) {
            entries.push_back(read_entry(in));
        } else if (in.accept(".func")) {
            read_function(in);
        } else {
            Variable variable = read_variable(in);
            if (variable.space == Space::global) {
                Allocation &allocation = allocate(variable.size);
                variable.address = allocation.address;
                initialise(in, variable, allocation.bytes(variable.address));
            }
            in.expect(";");
            variables[variable.name] = variable;
        }
    }
    std::vector<Kernel> kernels;
    kernels.reserve(entries.size());
    for (const Entry &entry : entries)
        kernels.push_back(KernelBuilder(variables).build(entry));
    return kernels;
}
