#pragma once

#include <memory>
#include <vector>

#include "client/sources/package.hpp"

namespace skills {

class SourceContext;

/// One kind of source. The methods are those of `Sources`.
class Provider {
 public:
  virtual ~Provider() = default;

  virtual std::vector<Release> releases(const Source& source) = 0;
  virtual void prefetchReleases(const std::vector<Source>& /*sources*/) {}
  virtual void prefetchPackages(const std::vector<Release>& /*releases*/) {}
  virtual Package open(const Release& release) = 0;
  virtual Package restore(const Source& source, const Pin& pin) = 0;
};

std::unique_ptr<Provider> makeFolderProvider(SourceContext& context);
std::unique_ptr<Provider> makeFileProvider(SourceContext& context);
std::unique_ptr<Provider> makeGitProvider(SourceContext& context);
std::unique_ptr<Provider> makeWebProvider(SourceContext& context);

}  // namespace skills
