// alglib spline|layers SITES.npy QUERIES.npy D: seconds to fit ALGLIB's thin-plate spline or its
// hierarchical RBF and to predict, and the error. A row holds D inputs and then the target.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <interpolation.h>
#include <string>
#include <vector>

static std::vector<double> read_npy(const char *path) {
    std::ifstream file(path, std::ios::binary);
    uint16_t header = 0;
    file.seekg(8).read(reinterpret_cast<char *>(&header), sizeof header).ignore(header);
    std::vector<double> values;
    for (double value; file.read(reinterpret_cast<char *>(&value), sizeof value);)
        values.push_back(value);
    return values;
}

int main(int count, char **arguments) {
    if (count != 5)
        return 2;
    std::vector<double> sites = read_npy(arguments[2]), queries = read_npy(arguments[3]);
    size_t d = std::strtoul(arguments[4], nullptr, 10);
    auto started = std::chrono::steady_clock::now();

    alglib::real_2d_array points;
    alglib::rbfmodel model;
    alglib::rbfreport report;
    points.setcontent(sites.size() / (d + 1), d + 1, sites.data());
    alglib::rbfcreate(d, 1, model);
    alglib::rbfsetpoints(model, points);
    double spacing = std::pow(points.rows(), -1 / double(d));
    if (std::string(arguments[1]) == "spline")
        alglib::rbfsetalgothinplatespline(model);
    else // radii from 8 times the spacing down to that, in a unit box
        alglib::rbfsetalgohierarchical(model, 8 * spacing, 4, 0);
    alglib::rbfbuildmodel(model, report);

    alglib::real_1d_array x, y;
    double squares = 0;
    for (size_t i = 0; i < queries.size(); i += d + 1) {
        x.setcontent(d, &queries[i]);
        alglib::rbfcalcbuf(model, x, y);
        squares += std::pow(y[0] - queries[i + d], 2);
    }
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    std::printf("seconds %.9g\nerror %.9g\n", seconds.count(),
                std::sqrt(squares * (d + 1) / queries.size()));
}
