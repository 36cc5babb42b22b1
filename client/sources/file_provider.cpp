#include <map>

#include "client/sources/provider.hpp"
#include "client/sources/single_file.hpp"
#include "client/sources/source_context.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

class FileProvider : public Provider {
 public:
  explicit FileProvider(SourceContext& context) : context_(context) {}

  std::vector<Release> releases(const Source& source) override {
    Release release{.source = source,
                    .name = nameOfSingleFile(source.location),
                    .pin = {.digest = contentOf(source).digest().text()},
                    .trust = Trust::Local};
    release.source.kind = Source::Kind::File;
    return {release};
  }

  Package open(const Release& release) override {
    const Blob& content = contentOf(release.source);
    const std::string shownName = context_.environment.display(release.source.location);
    requirePinned(content.digest(), release.pin, shownName);
    return {.release = release, .tree = openSingleFile(content, shownName, context_.spool)};
  }

  Package restore(const Source& source, const Pin& pin) override {
    Release release = releases(source).front();
    release.pin = pin;
    return open(release);
  }

 private:
  const Blob& contentOf(const Source& source) {
    const auto known = contents_.find(source.location);
    if (known != contents_.end()) {
      return known->second;
    }
    limits::enforce(limits::archiveBytes, statusOfTarget(source.location).size, source.location);
    return contents_[source.location] = context_.spool.addFile(realPath(source.location));
  }

  SourceContext& context_;
  std::map<std::string, Blob> contents_;
};

}  // namespace

std::unique_ptr<Provider> makeFileProvider(SourceContext& context) {
  return std::make_unique<FileProvider>(context);
}

}  // namespace skills
