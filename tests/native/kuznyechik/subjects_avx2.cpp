#include "batching/isa/avx2.h"
#include "tests/native/kuznyechik/subjects.h"

namespace pqbatch::test {

constexpr KuznyechikSubject kAvx2Kuznyechik = kKuznyechikOf<Avx2>;

}  // namespace pqbatch::test
