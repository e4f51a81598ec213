# The child process for R. It makes the calls in job.R and prints what happens.
# It keeps its names to itself, so that a student's code sees none of them.
local({
  compiler::enableJIT(0) # compiling takes longer than these calls do
  job <- eval(parse("job.R", keep.source = FALSE)[[1]])
  uses <- character()
  problems <- list()
  measured <- 0
  source("loader.R", local = TRUE)

  # Replying ------------------------------------------------------------------

  quoted <- function(text) {
    text <- gsub("[[:cntrl:]]", " ", iconv(enc2utf8(text), "UTF-8", "UTF-8", "?"))
    sprintf('"%s"', gsub('(["\\])', "\\\\\\1", text))
  }

  as_json <- function(x) {
    if (is.list(x)) x <- unlist(x)
    if (is.null(x) || !is.atomic(x)) {
      return("null")
    }
    x <- x[seq_len(min(length(x), 1e4))]
    items <- if (is.numeric(x)) sprintf("%.15g", x) else quoted(as.character(x))
    items[is.na(x) | is.infinite(x)] <- "null"
    paste0("[", paste(items, collapse = ","), "]")
  }

  reply <- function(...) {
    fields <- c(...)
    while (sink.number() > 0) sink()
    pairs <- paste(sprintf('"%s":%s', names(fields), fields), collapse = ",")
    writeLines(paste0(job$mark, "{", pairs, "}"), useBytes = TRUE)
    flush(stdout())
  }

  place_of <- function(reference) {
    file <- attr(reference, "srcfile")
    line <- reference[1]
    sprintf("%s, line %d: %s", file$filename, line, trimws(file$lines[line]))
  }

  # Calling -------------------------------------------------------------------

  attempt <- function(f, arguments, titles) {
    place <- attr(f, "srcref")
    find_place <- function(e) {
      for (reference in lapply(sys.calls(), attr, "srcref")) {
        if (isTRUE(attr(reference, "srcfile")$filename %in% titles)) place <<- reference
      }
    }
    measured <<- 0
    clocks <- function() c(sum(proc.time()[1:2]), proc.time()[[3]]) # processor and wall
    start <- clocks()
    allowed <- job$seconds * c(1 / 3, 0.8) # on a busy computer, stop before the parent does
    setTimeLimit(cpu = allowed[1], elapsed = allowed[2])
    on.exit(setTimeLimit())
    tryCatch(
      {
        value <- withCallingHandlers(suppressWarnings(do.call(f, arguments)), error = find_place)
        if (is.factor(value)) value <- as.character(value)
        shown <- deparse(if (is.atomic(value)) as.vector(value) else value, 500, control = NULL)
        c(value = as_json(value), shown = quoted(shown[1]))
      },
      error = function(e) {
        setTimeLimit()
        endless <- any(clocks() - start >= allowed - 0.01)
        text <- if (endless) "Stopped: it was still computing." else conditionMessage(e)
        if (length(problems) && startsWith(text, "could not find function")) {
          text <- paste0(text, " (earlier: ", problems[[1]], ")")
        }
        c(error = quoted(text), place = quoted(place_of(place)), stopped = tolower(endless))
      }
    )
  }

  reply()
  loaded <- 0
  for (task in job$tasks) {
    target <- job$targets[[task$target]]
    if (loaded != task$target) {
      loaded <- task$target
      problems <- list()
      env <- load_cells(target$cells)
      own <- attr(env, "functions")
      uses <- if (target$name %in% own) borrowed(target$name, env, own)
    }
    if (!target$name %in% own) {
      reply(error = quoted(c(problems, "It is not defined at the top level.")[[1]]))
      next
    }
    reply()
    titles <- vapply(target$cells, `[[`, "", "title")
    for (arguments in task$calls) {
      result <- attempt(env[[target$name]], arguments, titles)
      loop <- if (measured >= 250) quoted(paste("sum() in", target$name))
      reply(result, uses = as_json(as.character(uses)), loop = loop)
      uses <- NULL
      if (result["stopped"] %in% "true") break
    }
  }
})
