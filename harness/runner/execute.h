#pragma once

#include "channel.h"

namespace pqbatch::runner {

// Makes one untimed call on memory that Python laid out, guards and poison included, and returns
// all of that memory for Python to judge.
//
// Request: a Selection; count; statuses; one seed per item, or none to have each draw sent to
// Python; and for each input and then each output: image, offset, stride, capacity, lengths.
// Reply: statuses; and for each column: image, lengths.
void execute(const Channel& channel, Message& request, Message& reply);

}  // namespace pqbatch::runner
