#include "library/coins.h"

#include <pthread.h>
#include <sys/random.h>

#include <cerrno>

namespace pqbatch::library {

bool fill_from_system(std::uint8_t* out, std::size_t length) {
  // Cancelled in getrandom, a thread would leave its stack unwiped.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  while (length > 0) {
    const ssize_t got = getrandom(out, length, 0);
    if (got > 0) {
      out += got;
      length -= got;
    } else if (got == 0) {
      errno = EIO;
      break;
    } else if (errno != EINTR) {
      break;
    }
  }
  pthread_setcancelstate(cancel_state, &cancel_state);
  return length == 0;
}

}  // namespace pqbatch::library
