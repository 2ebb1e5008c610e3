module runner

go 1.23
