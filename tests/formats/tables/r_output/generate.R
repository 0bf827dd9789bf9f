# Rscript generate.R > output.txt
show_all <- function(name, x) {
  for (writer in c("print", "write.table", "write.csv", "write.csv2")) {
    cat("=====", name, writer, "\n")
    get(writer)(x)
  }
}
weather <- matrix(c(0.9, 0.5, 0.1, 0.5), 2)
states <- c("Light sun", "Rain")
show_all("unnamed", weather)
show_all("unnamed", data.frame(weather))
show_all("named", structure(weather, dimnames = list(states, states)))
show_all("named", data.frame(structure(weather, dimnames = list(states, states))))
show_all("named", structure(weather, dimnames = list(states, NULL)))
show_all("named", structure(weather, dimnames = list(NULL, states)))
show_all("named", as.table(structure(weather, dimnames = list(from = states, to = states))))
show_all("edges", data.frame(
  from = rep(states, each = 2), to = states, p = c(t(weather)), reward = 0, note = "no wind"
))
show_all("log", data.frame(
  game = c(1, 1, 2), step = c(1, 2, 1), state = c(states, "Rain"), reward = c(0.5, -2, 4)
))
cat("===== wide print\n")
print((diag(14)[, c(14, 1:13)] + 2 * diag(14)) / 3)
cat("===== truncated print\n")
print(diag(5), max = 10)
cat("===== three_axes print\n")
print(array(0.5, c(2, 2, 2)))
