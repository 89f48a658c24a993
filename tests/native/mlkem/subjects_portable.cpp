#include "tests/native/mlkem/subjects.h"

namespace pqbatch::mlkem {

constexpr Parts kPortableParts = PartFunctions<PortableBackend>::kParts;

}  // namespace pqbatch::mlkem
