#pragma once

#ifdef __cplusplus
extern "C" {
#endif
void crypto_declassify(const void* data, unsigned long long length);
#ifdef __cplusplus
}
#endif
