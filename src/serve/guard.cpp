#include "serve/guard.hpp"

#include <fmt/format.h>
#include <nettle/memops.h>

#include <nlohmann/json.hpp>
#include <random>
#include <regex>

#include "core/number.hpp"
#include "core/text.hpp"
#include "workflows/result.hpp"

namespace diffdvr {
namespace {

bool matches(std::string_view text, const char* pattern) {
  constexpr std::size_t longest_name = 255;
  return text.size() <= longest_name && std::regex_match(text.begin(), text.end(), std::regex(pattern));
}

/// An address, unlike a name, cannot be made to stand for this machine by another site's DNS.
bool is_address(std::string_view host) { return matches(host, R"(\d+(\.\d+){3}|[0-9a-f]*(:[0-9a-f.]*)+)"); }

/// Without the port, which a tunnel may change, and without an IPv6 address's brackets.
std::string name_in(std::string_view host_header) {
  if (host_header.starts_with('[')) return lower(host_header.substr(1, host_header.find(']') - 1));
  return lower(host_header.substr(0, host_header.find(':')));
}

/// Several of one name are joined, so that they match nothing.
std::optional<std::string> header(const HttpRequest& request, const std::string& name) {
  std::optional<std::string> text;
  for (auto [each, end] = request.headers.equal_range(name); each != end; ++each)
    text = text ? *text + ", " + each->second : each->second;
  return text;
}

std::optional<HttpResponse> refusal_of_body(const HttpRequest& request) {
  if (header(request, "content-encoding") || header(request, "transfer-encoding"))
    return error_response(415, "a body may be neither compressed nor in chunks");
  if (request.method == "GET") return std::nullopt;
  const auto length = to_number<std::uint64_t>(header(request, "content-length").value_or(""));
  if (!length) return error_response(411, "a body needs a Content-Length");
  if (*length <= Guard::max_body_bytes) return std::nullopt;
  return error_response(413, fmt::format("that is over the limit of {} MiB", Guard::max_body_bytes >> 20U));
}

}  // namespace

bool is_loopback(std::string_view host) {
  return host == "127.0.0.1" || host == "localhost" || host == "::1" || (host.starts_with("127.") && is_address(host));
}

bool is_wildcard(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

HttpResponse error_response(int status, std::string_view message) {
  return {status, "application/json; charset=utf-8", json_text({{"error", message}})};
}

Guard::Guard(std::string_view host) : host_(lower(host)) {
  std::random_device random;
  prefix_ = fmt::format("/{:08x}{:08x}{:08x}{:08x}/", random(), random(), random(), random());
}

bool Guard::is_own(std::string_view host_header) const {
  const std::string name = name_in(host_header);
  return is_loopback(name) || name == host_ || (is_wildcard(host_) && is_address(name));
}

std::optional<HttpResponse> Guard::refusal(const HttpRequest& request) const {
  const std::string host = header(request, "host").value_or("");
  if (request.headers.count("host") != 1 || !is_own(host))
    return error_response(403, "the Host is not this server's; use localhost, or the address that it listens on");
  if (const auto origin = header(request, "origin"); origin && *origin != "http://" + host)
    return error_response(403, "the request comes from another page's Origin");
  if (request.path.size() < prefix_.size() || memeql_sec(request.path.data(), prefix_.data(), prefix_.size()) == 0)
    return error_response(403, "the token is missing or wrong; open the whole link that diffdvr serve printed");
  if (request.method != "GET" && request.method != "POST") return error_response(405, "it takes only GET and POST");
  return refusal_of_body(request);
}

}  // namespace diffdvr
