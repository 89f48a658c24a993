#include "execute.h"

#include "fenced_buffer.h"
#include "plugins.h"
#include "seeded_stream.h"

namespace pqbatch::runner {
namespace {

struct ColumnMemory {
  FencedBuffer image;
  std::vector<std::size_t> lengths;
};

void ask_python(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
  const auto& channel = **static_cast<const Channel**>(source);
  channel.send(Message() << "random" << item << length);
  channel.receive().take_bytes().copy(reinterpret_cast<char*>(out), length);
}

}  // namespace

void execute(const Channel& channel, Message& request, Message& reply) {
  const Selection selection(request);
  const std::size_t count = request.take_size();
  auto statuses = request.take_array<std::int32_t>();
  const auto seeds = request.take_array<std::uint64_t>();

  std::vector<ColumnMemory> memory;
  std::vector<pqbatch_column> columns;
  while (!request.exhausted()) {
    const std::string bytes = request.take_bytes();
    FencedBuffer image(bytes.size());
    bytes.copy(reinterpret_cast<char*>(image.data()), bytes.size());
    pqbatch_column& column = columns.emplace_back();
    column.data = image.data() + request.take_size();
    column.stride = request.take_size();
    column.capacity = request.take_size();
    memory.push_back({std::move(image), request.take_array<std::size_t>()});
    column.lengths = memory.back().lengths.empty() ? nullptr : memory.back().lengths.data();
  }

  std::vector<SeededStream> streams(seeds.begin(), seeds.end());
  SeededSource seeded{streams.data(), streams.size()};
  const Channel* python = &channel;

  pqbatch_call call{};
  call.struct_size = sizeof call;
  call.count = count;
  call.inputs = columns.data();
  call.outputs = columns.data() + selection.operation.input_count;
  call.status = statuses.data();
  call.knobs = selection.knobs.data();
  call.random = seeds.empty() ? ask_python : SeededSource::draw;
  call.random_source = seeds.empty() ? static_cast<void*>(&python) : &seeded;

  const Instance instance(selection, count);
  instance.load(call);
  instance.run(call);
  instance.store(call);

  reply << statuses;
  for (const ColumnMemory& column : memory) {
    reply << std::string(column.image.data(), column.image.data() + column.image.size())
          << column.lengths;
  }
}

}  // namespace pqbatch::runner
