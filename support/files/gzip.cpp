#include "support/files/gzip.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

namespace skills {
namespace {

constexpr int gzipWindowBits = MAX_WBITS + 16;
constexpr int compressionLevel = 6;
constexpr int memoryLevel = 8;
constexpr int unknownSystem = 255;
constexpr std::size_t bufferBytes = 64 * 1024;

void setInput(z_stream& stream, std::string_view input) {
  // zlib only reads it.
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
}

void setOutput(z_stream& stream, std::string& output) {
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
}

}  // namespace

bool isGzip(std::string_view firstBytes) {
  return firstBytes.starts_with("\x1f\x8b");
}

struct GzipWriter::State {
  z_stream stream{};
  gz_header header{.os = unknownSystem};
  std::string output = std::string(bufferBytes, '\0');
};

GzipWriter::GzipWriter(ChunkSink sink) : sink_(std::move(sink)), state_(std::make_unique<State>()) {
  if (deflateInit2(&state_->stream, compressionLevel, Z_DEFLATED, gzipWindowBits, memoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  deflateSetHeader(&state_->stream, &state_->header);
}

GzipWriter::~GzipWriter() {
  deflateEnd(&state_->stream);
}

void GzipWriter::write(std::string_view data) {
  for (std::size_t offset = 0; offset < data.size(); offset += bufferBytes) {
    compress(data.substr(offset, bufferBytes), Z_NO_FLUSH);
  }
}

void GzipWriter::finish() {
  compress({}, Z_FINISH);
}

void GzipWriter::compress(std::string_view data, int flush) {
  z_stream& stream = state_->stream;
  setInput(stream, data);
  do {
    setOutput(stream, state_->output);
    deflate(&stream, flush);
    if (stream.avail_out < bufferBytes) {
      sink_({state_->output.data(), bufferBytes - stream.avail_out});
    }
  } while (stream.avail_out == 0);
}

GzipReader::GzipReader(Blob compressed, const limits::Limit& limit, std::string subject)
    : compressed_(std::move(compressed)),
      limit_(limit),
      subject_(std::move(subject)),
      stream_(std::make_unique<z_stream>()),
      output_(bufferBytes, '\0') {
  if (inflateInit2(stream_.get(), gzipWindowBits) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipReader::~GzipReader() {
  inflateEnd(stream_.get());
}

void gunzip(const Blob& compressed, const limits::Limit& limit, std::string subject, const ChunkSink& sink) {
  GzipReader reader(compressed, limit, std::move(subject));
  for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) {
    sink(piece);
  }
}

bool GzipReader::refill() {
  if (stream_->avail_in == 0) {
    input_.clear();
    compressed_.read(consumed_, bufferBytes, [&](std::string_view chunk) { input_ += chunk; });
    consumed_ += input_.size();
    setInput(*stream_, input_);
  }
  return stream_->avail_in > 0;
}

std::string_view GzipReader::next() {
  setOutput(*stream_, output_);
  while (stream_->avail_out == bufferBytes) {
    const bool moreInput = refill();
    if (betweenMembers_) {
      // Another member may follow, or the zeros with which tar pads a stream.
      if (!moreInput || *stream_->next_in == 0) {
        return {};
      }
      inflateReset(stream_.get());
    }
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      throw Error(ExitCode::Unverified,
                  fmt::format("{} is damaged: {}", subject_,
                              stream_->msg != nullptr ? stream_->msg : "it is cut short"),
                  "fetch it again; if it stays so, tell its publisher");
    }
    betweenMembers_ = result == Z_STREAM_END;
  }
  const std::size_t size = bufferBytes - stream_->avail_out;
  produced_ += size;
  limits::enforce(limit_, produced_, subject_);
  return {output_.data(), size};
}

}  // namespace skills
