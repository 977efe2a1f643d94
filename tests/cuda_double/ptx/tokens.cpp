#include "ptx/tokens.h"

#include "failure.h"

#include <algorithm>
#include <cstring>

static bool in_name(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$' || c == '%';
}

/* An opcode keeps its modifiers, but each directive is a token of its own. */
static size_t end_of_word(const std::string &text, size_t start) {
    for (size_t at = start + 1;; at++) {
        if (text[at] == ':' && text[at + 1] == ':')
            at++;
        else if (!in_name(text[at]) && (text[at] != '.' || text[start] == '.'))
            return at;
    }
}

std::vector<std::string> tokenize(const std::string &text) {
    std::vector<std::string> tokens;
    size_t at = 0;
    auto past = [&](const char *end) {
        return std::min(text.find(end, at + 1), text.size()) + std::strlen(end);
    };
    while ((at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos) {
        size_t end = in_name(text[at]) || text[at] == '.' ? end_of_word(text, at)
                     : text[at] == '"'                    ? past("\"")
                                                          : at + 1;
        std::string token = text.substr(at, end - at);
        if (token == ".loc" || token == ".file" || text.compare(at, 2, "//") == 0)
            end = past("\n");
        else
            tokens.push_back(std::move(token));
        at = end;
    }
    return tokens;
}

bool Cursor::done() const {
    return at == tokens->size();
}

const std::string &Cursor::peek(size_t ahead) const {
    require(at + ahead < tokens->size(), "the PTX is cut short", CUDA_ERROR_INVALID_PTX);
    return (*tokens)[at + ahead];
}

const std::string &Cursor::next() {
    const std::string &token = peek();
    at++;
    return token;
}

bool Cursor::accept(const char *token) {
    bool found = peek() == token;
    at += found;
    return found;
}

void Cursor::expect(const char *token) {
    if (!accept(token))
        unsupported("`" + peek() + "` in place of `" + token + "`");
}

void Cursor::skip_past(const char *last) {
    while (!accept(last))
        if (next() == "{")
            skip_past("}");
}

bool Cursor::at_number() const {
    return peek() == "-" || std::isdigit(static_cast<unsigned char>(peek()[0]));
}

uint64_t Cursor::number() {
    bool negative = accept("-");
    const std::string &token = next();
    char *end;
    uint64_t value = std::strtoull(token.c_str(), &end, 0);
    if (*end && std::strcmp(end, "U") != 0)
        unsupported("the number `" + token + "`");
    return negative ? -value : value;
}

std::string Cursor::statement() const {
    std::string text;
    for (size_t i = at; i < tokens->size() && (*tokens)[i] != ";"; i++)
        text += (i == at || (*tokens)[i] == "," ? "" : " ") + (*tokens)[i];
    return text;
}
