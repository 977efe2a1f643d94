/* The version, and the compiler attributes that the other headers use.
 *
 * A name that ends in an underscore serves the macros, and is not for direct use.
 * Every function is thread-safe unless its comment says otherwise. None is async-signal-safe. */
#ifndef GPUWHY_BASE_H
#define GPUWHY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The version of these headers. */
#define GW_VERSION_MAJOR 0
#define GW_VERSION_MINOR 1
#define GW_VERSION_PATCH 0

#ifdef __cplusplus
#define GW_LINKAGE_ extern "C"
#else
#define GW_LINKAGE_ extern
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define GW_EXPORT_ GW_LINKAGE_ __attribute__((visibility("default")))
#define GW_PRINTF_(text, first) __attribute__((format(printf, text, first)))
#else
#define GW_EXPORT_ GW_LINKAGE_
#define GW_PRINTF_(text, first)
#endif

#ifdef __GNUC__
#define GW_COLD_ __attribute__((cold))
#define GW_INLINE_ static inline __attribute__((always_inline))
#define GW_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#else
#define GW_COLD_
#define GW_INLINE_ static inline
#define GW_LIKELY_(condition) (condition)
#endif

/* A cast that C++ compilers call neither old-style nor useless. */
#ifdef __cplusplus
extern "C++" {
template <class To, class From>
GW_INLINE_ To gw_cast_(From value) {
    return static_cast<To>(value);
}
}
#define GW_CAST_(type, ...) ::gw_cast_<type>((__VA_ARGS__))
#define GW_NULL_ nullptr
#else
#define GW_CAST_(type, ...) ((type)(__VA_ARGS__))
#define GW_NULL_ NULL
#endif

/* The version of the library that is running, such as "0.1.0". The text is static. */
GW_EXPORT_ const char *gw_version(void);

#endif
