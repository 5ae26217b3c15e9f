package interp

import (
	"errors"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// conditions evaluates the arguments of if(), elseif() and while().
type conditions struct {
	host     Host
	expander *expander
	vars     *variables
	policies *policyStack
	dirs     *directories
	commands *commandTable
	modules  *moduleFinder
	regexes  *regexCache
	stack    *callStack
	log      *reporter
	limits   *limits
}

// operand is an argument of a condition, or the result of a part of it.
type operand struct {
	text string
	// literal operands are neither keywords nor names of variables.
	literal bool
}

func (o operand) is(keyword string) bool { return !o.literal && o.text == keyword }

func result(holds bool) operand { return operand{value.Bit(holds), true} }

// test evaluates the condition of an if, elseif or while.
func (c *conditions) test(statement *syntax.Statement, macro *macroCall) (bool, error) {
	c.stack.pushStep(statement, macro)
	defer c.stack.popStep()
	var room [12]operand
	operands, err := c.appendOperands(room[:0], statement, macro)
	if err != nil {
		return false, err
	}
	var workRoom [12]operand
	holds, err := c.decide(append(workRoom[:0], operands...), 0)
	if err == nil || statement.Kind == syntax.While && !c.policies.Policies().IsNew(130) {
		return holds, nil
	}
	shown := make([]string, min(len(operands), 100))
	for i := range shown {
		shown[i] = `"` + abbreviate(operands[i].text) + `"`
	}
	problem := c.stack.diagnostic(statement.Name, err).WithNote("its arguments were: %s", abbreviate(strings.Join(shown, " ")))
	if errors.Is(err, errMalformed) {
		problem.Hint = c.conditionHint(operands)
	}
	return false, problem
}

func (c *conditions) conditionHint(operands []operand) string {
	for _, operand := range operands {
		if policy := operatorPolicy(operand.text); policy != 0 && !c.policies.Policies().IsNew(policy) {
			return operand.text + " needs policy " + PolicyName(policy) + ": raise the version in cmake_minimum_required()"
		}
	}
	return `an unquoted ${variable} that is empty leaves no argument, and a list leaves several; write "${variable}"`
}

// operatorPolicy returns the policy that must be NEW for a word to be an operator, or 0.
func operatorPolicy(word string) model.Policy {
	switch word {
	case "IN_LIST":
		return 57
	case "TEST":
		return 64
	case "PATH_EQUAL":
		return 139
	}
	return 0
}

func (c *conditions) appendOperands(operands []operand, statement *syntax.Statement, macro *macroCall) ([]operand, error) {
	size, quotesProtect := 0, c.policies.Policies().IsNew(54)
	for i := range statement.Args {
		arg := &statement.Args[i]
		literal := quotesProtect && arg.Quoting != syntax.Unquoted
		if arg.Single {
			operands = append(operands, operand{arg.Text, literal})
			continue
		}
		text, err := c.expander.argumentText(arg, macro)
		size += len(text)
		if err == nil {
			c.expander.scratch, err = c.expander.appendArgument(c.expander.scratch[:0], text, arg.Quoting, size)
		}
		if err != nil {
			return nil, err
		}
		for _, text := range c.expander.scratch {
			operands = append(operands, operand{text, literal})
		}
	}
	return operands, nil
}

var errMalformed = errors.New("the arguments do not form a condition")

// precedence is a class of operators. They are applied in this order.
type precedence int

const (
	unaryTests precedence = iota
	binaryTests
	negation
	connectives // AND and OR bind alike, and both sides are always evaluated
)

// decide evaluates a condition, using up operands.
func (c *conditions) decide(operands []operand, depth int) (bool, error) {
	if len(operands) == 0 {
		return false, nil
	}
	operands, lastGroup, err := c.reduceGroups(operands, depth)
	for level := unaryTests; level <= connectives && len(operands) > 1 && err == nil; level++ {
		for before := 0; before != len(operands) && err == nil; {
			before = len(operands)
			operands, err = c.sweep(operands, level)
		}
	}
	switch {
	case err != nil:
		return false, err
	case len(operands) != 1:
		return false, errMalformed
	}
	return c.truth(operands[0], true), lastGroup
}

// reduceGroups replaces each parenthesised group by its result. As in CMake, a group
// that cannot be evaluated is false, and only the error of the last group counts.
func (c *conditions) reduceGroups(operands []operand, depth int) (reduced []operand, lastGroup, err error) {
	kept := 0
	for i := 0; i < len(operands); i++ {
		next := operands[i]
		if next.is("(") {
			start := i + 1
			for open := 1; open > 0; {
				i++
				if i == len(operands) {
					return nil, nil, errors.New("a ( is not closed")
				}
				if operands[i].is("(") {
					open++
				} else if operands[i].is(")") {
					open--
				}
			}
			if depth == syntax.MaxNesting {
				return nil, nil, c.stack.Fatalf("if: its parentheses are nested too deep")
			}
			var holds bool
			holds, lastGroup = c.decide(operands[start:i], depth+1)
			if _, fatal := errors.AsType[fatalError](lastGroup); fatal {
				return nil, nil, lastGroup
			}
			next = result(holds)
		}
		operands[kept] = next
		kept++
	}
	return operands[:kept], lastGroup, nil
}

// sweep applies the operators of one precedence from left to right. As in
// CMake, a result becomes an operand only in the next sweep.
func (c *conditions) sweep(operands []operand, level precedence) ([]operand, error) {
	kept := 0
	for i := 0; i < len(operands); kept++ {
		holds, used, err := c.apply(operands[i:], level)
		if err != nil {
			return nil, err
		}
		if used == 0 {
			operands[kept] = operands[i]
			i++
		} else {
			operands[kept] = result(holds)
			i += used
		}
	}
	return operands[:kept], nil
}

// apply evaluates the operation that rest starts with, and says how many operands it used: 0 if there is none.
func (c *conditions) apply(rest []operand, level precedence) (holds bool, used int, err error) {
	switch {
	case len(rest) < 2:
	case level == unaryTests && !rest[0].literal:
		if holds, known := c.unaryTest(rest[0].text, rest[1].text); known {
			return holds, 2, nil
		}
	case level == negation && rest[0].is("NOT"):
		return !c.truth(rest[1], false), 2, nil
	case level == binaryTests && rest[0].is("MATCHES"):
		return false, 2, nil // the subject was an empty variable
	case len(rest) < 3 || rest[1].literal:
	case level == binaryTests:
		if holds, known, err := c.binaryTest(rest[0], rest[1].text, rest[2]); known {
			return holds, 3, err
		}
	case level == connectives && (rest[1].text == "AND" || rest[1].text == "OR"):
		left, right := c.truth(rest[0], false), c.truth(rest[2], false)
		return left && right || rest[1].text == "OR" && (left || right), 3, nil
	}
	return false, 0, nil
}

// truth reads an operand as a constant or else as a variable. alone is set when it is the whole condition.
func (c *conditions) truth(o operand, alone bool) bool {
	if o.text == "0" || o.text == "1" {
		return o.text == "1"
	}
	state := c.policies.Policies().State(12)
	if state == model.PolicyNew {
		return c.newTruth(o)
	}
	holds := c.oldTruth(o, alone)
	if state == model.PolicyUnset && holds != c.newTruth(o) {
		c.log.AuthorWarnf("%s is taken for a variable's name, because policy CMP0012 is not set; call cmake_minimum_required() first", o.text)
	}
	return holds
}

func (c *conditions) newTruth(o operand) bool {
	if value.IsOn(o.text) || value.IsOff(o.text) {
		return value.IsOn(o.text)
	}
	if number, length := value.LeadingFloat(o.text); length == len(o.text) {
		return number != 0
	}
	return !o.literal && c.vars.Truthy(o.text)
}

// oldTruth is truth before policy CMP0012, when constants were taken for names of variables.
func (c *conditions) oldTruth(o operand, alone bool) bool {
	if !o.literal {
		if text, defined := c.vars.Lookup(o.text); defined {
			return !value.IsOff(text)
		}
	}
	number, _ := value.LeadingInt(o.text)
	return !alone && number != 0
}

// resolve returns the value of the variable that an operand names, or else the operand itself.
func (c *conditions) resolve(o operand) string {
	if !o.literal {
		if text, defined := c.vars.Lookup(o.text); defined {
			return text
		}
	}
	return o.text
}
