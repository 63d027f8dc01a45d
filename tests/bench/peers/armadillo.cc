// armadillo full|diagonal DATA.npy MEANS.npy D ITERATIONS: seconds for one EM iteration.
#include <armadillo>
#include <cstdint>
#include <fstream>
#include <string>

// A C-order float64 .npy file, with a column for each row. Only the first `kept` inputs are kept.
static arma::mat read_npy(const char *path, arma::uword kept) {
    std::ifstream file(path, std::ios::binary);
    uint16_t length = 0;
    file.seekg(8).read(reinterpret_cast<char *>(&length), sizeof length);
    std::string header(length, ' ');
    file.read(&header[0], length);
    size_t first = header.find('(') + 1;
    arma::uword rows = std::stoul(header.substr(first));
    arma::uword columns = std::stoul(header.substr(header.find(',', first) + 1));
    arma::mat cells(columns, rows);
    file.read(reinterpret_cast<char *>(cells.memptr()),
              std::streamsize(sizeof(double) * cells.n_elem));
    return cells.head_rows(kept);
}

template <class Model, class Spread>
static double seconds_for(const arma::mat &data, const arma::mat &means, const Spread &spread,
                          arma::uword iterations) {
    Model model;
    model.set_params(means, spread, arma::rowvec(means.n_cols).fill(1 / double(means.n_cols)));
    arma::wall_clock clock;
    clock.tic();
    model.learn(data, means.n_cols, arma::eucl_dist, arma::keep_existing, 0, iterations, 1e-10,
                false);
    return clock.toc();
}

// The difference between two runs, so that Armadillo's set-up is not held against it.
template <class Model, class Spread>
static double seconds_each(const arma::mat &data, const arma::mat &means, const Spread &spread,
                           arma::uword iterations) {
    double one = HUGE_VAL;
    double more = HUGE_VAL;
    for (int round = 0; (round < 3 && more < 0.1) || (round < 20 && more <= one); round++) {
        one = std::min(one, seconds_for<Model>(data, means, spread, 1));
        more = std::min(more, seconds_for<Model>(data, means, spread, 1 + iterations));
    }
    return (more - one) / double(iterations);
}

int main(int count, char **arguments) try {
    if (count != 6)
        return 2;
    arma::uword d = std::stoul(arguments[4]);
    arma::uword iterations = std::stoul(arguments[5]);
    arma::mat data = read_npy(arguments[2], d);
    arma::mat means = read_npy(arguments[3], d);
    double seconds = 0;
    if (std::string(arguments[1]) == "full") {
        arma::cube identities(d, d, means.n_cols);
        identities.each_slice() = arma::eye(d, d);
        seconds = seconds_each<arma::gmm_full>(data, means, identities, iterations);
    } else {
        seconds = seconds_each<arma::gmm_diag>(data, means, arma::mat(arma::ones(d, means.n_cols)),
                                               iterations);
    }
    std::cout << "Armadillo " << seconds << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
