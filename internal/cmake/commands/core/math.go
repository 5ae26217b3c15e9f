package core

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

func mathCommand(call *interp.Call) error {
	args := call.Args
	formatted := len(args) == 5 && args[3] == "OUTPUT_FORMAT" && (args[4] == "DECIMAL" || args[4] == "HEXADECIMAL")
	if len(args) != 3 && !formatted || args[0] != "EXPR" {
		return usage(call, "EXPR <variable> <expression> [OUTPUT_FORMAT DECIMAL|HEXADECIMAL]")
	}
	c := calculator{rest: args[2]}
	c.advance()
	number := c.expression(1, 0)
	if c.token != "" {
		c.fail(unexpected(c.token))
	}
	if c.err != nil {
		return fmt.Errorf("cannot evaluate \"%.500s\": %w", args[2], c.err)
	}
	if c.ignored != "" {
		call.AuthorWarnf("math() ignores the characters \"%s\" in \"%.500s\"", c.ignored, args[2])
	}
	if formatted && args[4] == "HEXADECIMAL" {
		return store(call, args[1], "0x"+strconv.FormatUint(uint64(number), 16))
	}
	return store(call, args[1], strconv.FormatInt(number, 10))
}

// calculator evaluates C's integer operators on 64 bits, by precedence climbing.
type calculator struct {
	token   string // "" at the end
	rest    string
	ignored string // characters that belong to no token
	err     error
}

func (c *calculator) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.token, c.rest = "", ""
}

func (c *calculator) advance() {
	const digits, hexDigits = "0123456789", "0123456789abcdefABCDEF"
	for c.token = ""; c.token == "" && c.rest != ""; {
		rest, length := c.rest, 0
		switch b := rest[0]; {
		case len(rest) > 2 && b == '0' && rest[1]|0x20 == 'x' && strings.IndexByte(hexDigits, rest[2]) >= 0:
			length = len(rest) - len(strings.TrimLeft(rest[2:], hexDigits))
		case b >= '0' && b <= '9':
			length = len(rest) - len(strings.TrimLeft(rest, digits))
		case strings.HasPrefix(rest, "<<") || strings.HasPrefix(rest, ">>"):
			length = 2
		case strings.IndexByte("+-*/%|&^~()", b) >= 0:
			length = 1
		case strings.IndexByte(value.Space, b) < 0 && len(c.ignored) < 40:
			c.ignored += rest[:1]
		}
		c.token, c.rest = rest[:length], rest[max(length, 1):]
	}
}

// bindingPower is 0 for what is no binary operator.
func bindingPower(token string) int {
	switch token {
	case "|":
		return 1
	case "^":
		return 2
	case "&":
		return 3
	case "<<", ">>":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	}
	return 0
}

// expression reads operands joined by operators of at least a binding power.
func (c *calculator) expression(power, depth int) int64 {
	left := c.operand(depth)
	for bindingPower(c.token) >= power {
		operator := c.token
		c.advance()
		left = c.combine(left, operator, c.expression(bindingPower(operator)+1, depth))
	}
	return left
}

func (c *calculator) operand(depth int) int64 {
	token := c.token
	c.advance()
	if depth > syntax.MaxNesting {
		c.fail(fmt.Errorf("it is nested more than %d deep", syntax.MaxNesting))
		return 0
	}
	switch token {
	case "+":
		return c.operand(depth + 1)
	case "-":
		return -c.operand(depth + 1)
	case "~":
		return ^c.operand(depth + 1)
	case "(":
		number := c.expression(1, depth+1)
		if c.token != ")" {
			c.fail(errors.New("a ( is not closed"))
		}
		c.advance()
		return number
	}
	base := 10
	if len(token) > 2 && token[1]|0x20 == 'x' {
		base, token = 16, token[2:]
	}
	number, err := strconv.ParseInt(token, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		c.fail(errors.New("a number does not fit 64 bits"))
	} else if err != nil {
		c.fail(errors.New("a number is missing; is a variable empty?"))
	}
	return number
}

func (c *calculator) combine(left int64, operator string, right int64) int64 {
	switch operator {
	case "|":
		return left | right
	case "^":
		return left ^ right
	case "&":
		return left & right
	case "<<":
		return left << (right & 63)
	case ">>":
		return left >> (right & 63)
	case "+":
		return left + right
	case "-":
		return left - right
	case "*":
		return left * right
	}
	if right == 0 {
		c.fail(errors.New("division by zero"))
		return 0
	}
	if operator == "/" {
		return left / right
	}
	return left % right
}
