#include "client/commands/registry/output_options.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/http/url.hpp"

namespace skills {

OptionSpec outputFolderOption(const std::string& valueName, const std::string& help) {
  return neededOption(valueOption("out", valueName, help, Completion::Folder));
}

std::string publicUrlOf(const Arguments& arguments) {
  std::string url = arguments.value("url").value_or("");
  if (url.empty()) {
    return url;
  }
  const auto parts = Url::parseHttp(url);
  if (!parts || !parts->query.empty() || url.find('#') != std::string::npos) {
    throw Error(ExitCode::Usage, "--url must be a web address, without `?` or `#`",
                "write it like `--url https://skills.example.com`");
  }
  if (!parts->userInfo.empty()) {
    throw Error(ExitCode::Usage, "--url holds a credential, which every reader would see",
                "leave out the part before `@`");
  }
  return url;
}

}  // namespace skills
