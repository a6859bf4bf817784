module branches

go 1.24
