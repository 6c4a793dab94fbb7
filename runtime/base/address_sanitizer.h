#pragma once

// Whether this is compiled with AddressSanitizer, which GCC and Clang tell in different ways.
#ifdef __SANITIZE_ADDRESS__
#define QTIQNN_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define QTIQNN_ADDRESS_SANITIZER
#endif
#endif
