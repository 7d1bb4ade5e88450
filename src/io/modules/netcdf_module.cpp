// Classic netCDF (CDF-1, CDF-2 and CDF-5) behind the HDF5 module's interface. netCDF-4 is HDF5, and is read as that.
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <vector>

#include "answer.hpp"
#include "hdf5_module.h"

namespace diffdvr::netcdf {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

void check(int status) {
  if (status == NC_ENOMEM) throw std::bad_alloc();
  if (status != NC_NOERR) throw Refusal{std::string("truncated or damaged: ") + nc_strerror(status)};
}

struct Attribute {
  std::string name;
  nc_type type = NC_NAT;
  std::size_t count = 0;
};

struct Dimension {
  std::string name;
  std::size_t length = 0;
  bool is_unlimited = false;
};

struct Variable {
  int id = 0;
  std::string name;
  nc_type type = NC_NAT;
  std::vector<Dimension> dimensions;
  std::vector<Attribute> attributes;

  bool has_records() const { return !dimensions.empty() && dimensions[0].is_unlimited; }
};

/// An open file, and what its header lists.
class File {
 public:
  /// The path is made absolute, so that the library cannot take it for a web address.
  explicit File(const char* path) {
    check(nc_open(std::filesystem::absolute(path).string().c_str(), NC_NOWRITE, &id_));
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { nc_close(id_); }

  int id() const { return id_; }

  double bytes_of(nc_type type) const {
    std::size_t bytes = 0;
    check(nc_inq_type(id_, type, nullptr, &bytes));
    return static_cast<double>(bytes);
  }

  std::vector<Attribute> attributes(int variable) const {
    int count = 0;
    check(nc_inq_varnatts(id_, variable, &count));
    std::vector<Attribute> all(count);
    for (int i = 0; i < count; ++i) {
      Name name{};
      check(nc_inq_attname(id_, variable, i, name.data()));
      check(nc_inq_att(id_, variable, name.data(), &all[i].type, &all[i].count));
      all[i].name = name.data();
    }
    return all;
  }

  std::vector<Dimension> dimensions() const {
    int count = 0, unlimited = -1;
    check(nc_inq(id_, &count, nullptr, nullptr, &unlimited));
    std::vector<Dimension> all;
    for (int i = 0; i < count; ++i) {
      Name name{};
      std::size_t length = 0;
      check(nc_inq_dim(id_, i, name.data(), &length));
      all.push_back({name.data(), length, i == unlimited});
    }
    return all;
  }

  std::vector<Variable> variables() const {
    const std::vector<Dimension> known = dimensions();
    int count = 0;
    check(nc_inq_nvars(id_, &count));
    std::vector<Variable> all(count);
    for (int i = 0; i < count; ++i) {
      Name name{};
      int rank = 0;
      check(nc_inq_var(id_, i, name.data(), &all[i].type, &rank, nullptr, nullptr));
      std::vector<int> axes(rank);
      check(nc_inq_vardimid(id_, i, axes.data()));
      all[i] = {i, name.data(), all[i].type, {}, attributes(i)};
      for (const int axis : axes) all[i].dimensions.push_back(known.at(axis));
    }
    return all;
  }

 private:
  int id_ = -1;
};

double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

/// By the format's grammar, whose counts have `count` bytes and whose offsets have `offset`.
double header_bytes(const File& file, const std::vector<Variable>& variables, double count, double offset) {
  const auto name_bytes = [&](const std::string& name) { return count + padded(static_cast<double>(name.size())); };
  const auto list_bytes = [&](const std::vector<Attribute>& attributes) {
    double bytes = 4 + count;
    for (const Attribute& each : attributes)
      bytes += name_bytes(each.name) + 4 + count + padded(static_cast<double>(each.count) * file.bytes_of(each.type));
    return bytes;
  };
  double bytes = 3 * (4 + count) + list_bytes(file.attributes(NC_GLOBAL));
  for (const Dimension& each : file.dimensions()) bytes += name_bytes(each.name) + count;
  for (const Variable& each : variables) {
    bytes += name_bytes(each.name) + count * static_cast<double>(2 + each.dimensions.size()) +
             list_bytes(each.attributes) + 4 + offset;
  }
  return bytes;
}

/// From where the last variable's values start to the end of all values. Those of variables without records come
/// first, in order; then each record has its part of the others.
double bytes_from_last(const File& file, const std::vector<Variable>& variables) {
  double own = 0, record = 0, records = 0, last_part = 0;
  for (const Variable& each : variables) {
    own = file.bytes_of(each.type);
    for (const Dimension& axis : each.dimensions) own *= axis.is_unlimited ? 1 : static_cast<double>(axis.length);
    if (!each.has_records()) continue;
    record += padded(own);
    records = static_cast<double>(each.dimensions[0].length);
    last_part = own;
  }
  if (record == padded(last_part)) record = last_part;  // a lone part is not padded
  if (variables.back().has_records()) return (records - 1) * record + own;
  return records == 0 ? own
                      : padded(own) + (records - 1) * record + std::max(record - padded(last_part), 0.0) + last_part;
}

/// The library reads zeros, and reports nothing, beyond the end of a file. It does not tell where values lie either,
/// but the header ends with the last variable's offset.
void require_whole(const char* path, const File& file, const std::vector<Variable>& variables) {
  if (variables.empty()) return;
  int format = 0;
  check(nc_inq_format(file.id(), &format));
  const int offset_bytes = format == NC_FORMAT_CLASSIC ? 4 : 8;
  const double header = header_bytes(file, variables, format == NC_FORMAT_64BIT_DATA ? 8 : 4, offset_bytes);
  std::ifstream stream(path, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(header) - offset_bytes);
  double start = 0;
  for (int i = 0; i < offset_bytes; ++i) start = 256 * start + stream.get();
  if (!stream || static_cast<double>(std::filesystem::file_size(path)) < start + bytes_from_last(file, variables))
    throw Refusal{"truncated: the file is shorter than its header says"};
}

/// Runs `action(file, variables)`.
template <class Action>
void with_file(const char* path, Action action) {
  static std::mutex library;  // which is not thread-safe
  const std::scoped_lock lock(library);
  const File file(path);
  const std::vector<Variable> variables = file.variables();
  require_whole(path, file, variables);
  action(file, variables);
}

void add_attributes(const File& file, const Variable& variable, const std::string& prefix, const Answer& answer) {
  for (const auto& [name, type, count] : variable.attributes) {
    const std::string key = std::string(prefix).append("@").append(name);
    if (type == NC_CHAR) {
      std::vector<char> text(count + 1);
      check(nc_get_att_text(file.id(), variable.id, name.c_str(), text.data()));
      answer.add(key.c_str(), text.data());
    } else if (count > 0 && count <= DIFFDVR_MOST_ATTRIBUTE_NUMBERS) {
      std::vector<double> values(count);
      check(nc_get_att_double(file.id(), variable.id, name.c_str(), values.data()));
      for (const double value : values) answer.add_numbers(key.c_str(), value);
      if (type == NC_FLOAT || type == NC_DOUBLE) answer.add((key + ".is_real").c_str(), "yes");
    }
  }
}

/// A dimension's coordinates are the variable of its name.
void describe_axis(const File& file, const std::vector<Variable>& all, const Dimension& axis, const std::string& prefix,
                   const Answer& answer) {
  answer.add((prefix + "name").c_str(), axis.name);
  const auto found = std::ranges::find(all, axis.name, &Variable::name);
  if (found == all.end() || found->type == NC_CHAR || found->dimensions.size() != 1 ||
      found->dimensions[0].name != axis.name || axis.length > DIFFDVR_MOST_COORDINATES || axis.length == 0)
    return;
  std::vector<double> coordinates(axis.length);
  check(nc_get_var_double(file.id(), found->id, coordinates.data()));
  const std::string key = prefix + "coordinates";
  for (const double coordinate : coordinates) answer.add_numbers(key.c_str(), coordinate);
  add_attributes(file, *found, prefix, answer);
}

void describe(const File& file, const std::vector<Variable>& all, const Variable& variable, Answer& answer) {
  constexpr std::array types{"", "i8", "", "i16", "i32", "f32", "f64", "u8", "u16", "u32", "i64", "u64"};  // by nc_type
  answer.add("name", '/' + variable.name);
  answer.add("is_open", "yes");
  for (const Dimension& axis : variable.dimensions) answer.add_numbers("shape", axis.length);
  if (variable.type == NC_CHAR) {
    answer.add("problem", "it holds text; a volume holds one real number a voxel");
  } else {
    answer.add("type", types.at(variable.type));
  }
  if (variable.dimensions.size() >= 3) {
    add_attributes(file, variable, "", answer);
    for (std::size_t axis = 0; axis < variable.dimensions.size(); ++axis)
      describe_axis(file, all, variable.dimensions[axis], std::to_string(axis) + '/', answer);
  }
  answer.next_record();
}

bool is_named(const Variable& variable, const std::string& name) {
  return name == variable.name || name == '/' + variable.name;
}

void read(const File& file, const Variable& variable, const uint64_t* starts, const uint64_t* counts, void* values,
          uint64_t bytes) {
  const std::size_t rank = variable.dimensions.size();
  const std::vector<std::size_t> start(starts, starts + rank), count(counts, counts + rank);
  double wanted = file.bytes_of(variable.type);
  for (const std::size_t length : count) wanted *= static_cast<double>(length);
  if (wanted != static_cast<double>(bytes)) throw Refusal{"it changed while it was being read"};
  check(nc_get_vara(file.id(), variable.id, start.data(), count.data(), values));
}

}  // namespace
}  // namespace diffdvr::netcdf

namespace netcdf = diffdvr::netcdf;

void diffdvr_netcdf_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) {
    const std::string version = nc_inq_libvers();
    each.add("versions", "netCDF " + version.substr(0, version.find(' ')));
  });
}

void diffdvr_netcdf_describe(const char* path, const char* name, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    netcdf::with_file(path, [&](const netcdf::File& file, const std::vector<netcdf::Variable>& all) {
      for (const netcdf::Variable& variable : all) {
        if (*name == '\0' || netcdf::is_named(variable, name)) netcdf::describe(file, all, variable, each);
      }
    });
  });
}

void diffdvr_netcdf_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts,
                         void* values, uint64_t bytes, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer&) {
    netcdf::with_file(path, [&](const netcdf::File& file, const std::vector<netcdf::Variable>& all) {
      const auto found = std::ranges::find_if(all, [&](const auto& each) { return netcdf::is_named(each, name); });
      if (found == all.end()) throw diffdvr::Refusal{"it changed while it was being read"};
      netcdf::read(file, *found, starts, counts, values, bytes);
    });
  });
}
