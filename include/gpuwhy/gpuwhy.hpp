// A check that throws, for C++17.
//
//     try {
//         GW_OR_THROW(cudaMalloc(&p, bytes));
//     } catch (const gw::code_error<GW_API_CUDART, cudaErrorNoDevice> &) { // one code
//     } catch (const gw::out_of_memory &) {                                // in any API
//     } catch (const gw::api_error<GW_API_CUDART> &) {                     // one API
//     } catch (const gw::error &error) {                                   // any failure
//     }
//
// gw::check(status) throws any failed status. Every exception is a gw::error, whose `status()`
// gives the gw_status, and whose `what()` gives the record's text.
//
// An exception's type may live in the library that threw it, or in one that names its code. Let go
// of the exception before such a library is closed with dlclose.
#ifndef GPUWHY_GPUWHY_HPP
#define GPUWHY_GPUWHY_HPP

#include "gpuwhy.h"

#include <exception>
#include <utility>

// Each records a failure as GW_STATUS does, and throws it. No handler is called.
#define GW_OR_THROW(...) ::gw::check(GW_TYPED_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))
#define GW_OR_THROW_CL(...) ::gw::check(GW_OPENCL_(GW_RECORD_, #__VA_ARGS__, __VA_ARGS__))
#define GW_OR_THROW_CL_RET(error, ...)                                                             \
    ::gw::check(GW_ERRCODE_(GW_RECORD_, #__VA_ARGS__, error, __VA_ARGS__))

// One shared library may throw what another catches, so all must share these types.
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

namespace gw {

namespace detail {
template <class Error>
[[noreturn]] void throw_as(gw_status status);
}

class error : public std::exception {
public:
    gw_status status() const noexcept {
        return status_;
    }

    // The record as it stood when it was thrown.
    const char *what() const noexcept override {
        return text_;
    }

private:
    template <class Error>
    friend void detail::throw_as(gw_status status);

    gw_status status_{};
    char text_[4096]{}; // not on the heap, which may be what has run out
};

class out_of_memory : public virtual error {};

template <gw_api Api>
class api_error : public virtual error {};

namespace detail {

template <class Error>
class both : public Error, public out_of_memory {};

template <class Error>
void throw_as(gw_status status) {
    Error thrown;
    error &base = thrown;
    base.status_ = status;
    gw_format(status, base.text_, sizeof base.text_);
    throw Error(thrown);
}

template <class Error>
[[noreturn]] void throw_with_class(gw_status status) {
    if (gw_is_out_of_memory(status))
        throw_as<both<Error>>(status);
    throw_as<Error>(status);
}

// A type for each of a thousand codes would slow every build. So a code gets one only if the
// program names it. It is listed before main runs, or for as long as its library is loaded.
struct named_code : gw_thrower_ {
    named_code(gw_api its_api, int32_t its_code, gw_throw_function_ its_function) noexcept
        : gw_thrower_{its_api, its_code, its_function, nullptr} {
        gw_add_thrower_(this);
    }
    named_code(const named_code &) = delete;
    named_code &operator=(const named_code &) = delete;
    ~named_code() {
        gw_remove_thrower_(this);
    }
};

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wexit-time-destructors"
#pragma clang diagnostic ignored "-Wglobal-constructors"
#endif
template <class Error, gw_api Api, int32_t Code>
struct enrolled {
    static inline named_code entry{Api, Code, throw_with_class<Error>};
};
#ifdef __clang__
#pragma clang diagnostic pop
#endif

template <named_code *>
struct used {};

template <int... Apis>
[[noreturn]] void throw_failure(gw_status status, std::integer_sequence<int, Apis...>) {
    gw_keep_(status); // destructors clean up before it is caught
    if (gw_throw_function_ named = gw_find_thrower_(status))
        named(status);
    ((status.api == Apis ? throw_with_class<api_error<gw_api(Apis)>>(status) : void()), ...);
    throw_with_class<api_error<GW_API_GPUWHY>>(status);
}

} // namespace detail

template <gw_api Api, int32_t Code>
class code_error : public api_error<Api> {
    using enrol = detail::used<&detail::enrolled<code_error, Api, Code>::entry>;
};

// Throws a failure, and returns any other status.
inline gw_status check(gw_status status) {
    if (GW_LIKELY_(!gw_failed(status)))
        return status;
    detail::throw_failure(status, std::make_integer_sequence<int, GW_API_COUNT_>());
}

} // namespace gw

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif
