/* PTX as tokens, without comments and line information. */
#ifndef DOUBLE_TOKENS_H
#define DOUBLE_TOKENS_H

#include <cstdint>
#include <string>
#include <vector>

std::vector<std::string> tokenize(const std::string &text);

/* A place among the tokens. Reading past their end is a violation. */
struct Cursor {
    const std::vector<std::string> *tokens;
    size_t at;

    bool done() const;
    const std::string &peek(size_t ahead = 0) const;
    const std::string &next();
    bool accept(const char *token);
    void expect(const char *token);
    /* Moves past `last`, and past anything in braces on the way. */
    void skip_past(const char *last);
    bool at_number() const;
    uint64_t number();
    /* The text from here to the end of the statement. */
    std::string statement() const;
};

#endif
