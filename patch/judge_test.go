package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// describe gives each row as "ID=WRAPPER", or as "ID!REASON DETAIL" if it is left out.
func (c choice) describe(table []*fix) string {
	var rows []string
	for _, row := range table {
		switch refusal := c[row.id].refusal; {
		case !c.isLeftOut(row.id):
			rows = append(rows, fmt.Sprintf("%s=%s", row.id, c.wrapperOf(row.id)))
		case reasonOf(refusal) == ProbeFailed:
			rows = append(rows, fmt.Sprintf("%s!%v", row.id, refusal))
		default:
			rows = append(rows, fmt.Sprintf("%s!%s", row.id, reasonOf(refusal)))
		}
	}
	return strings.Join(rows, " ")
}

func TestJudge(t *testing.T) {
	some := inOrder()
	table := []*fix{
		{id: "builder", wrappers: some},
		{id: "parser", wrappers: some, needs: []string{"path"}, fallbacks: []fallback{{without: "layer", function: "alone"}}},
		{id: "layer", wrappers: some, wrapsWith: []string{"parser"}},
		{id: "path", needs: []string{"builder"}, mendedBy: "builder"},
	}
	type failures = map[string]error
	first, second, bypassed := errors.New("first"), errors.New("second"), leftOut(Bypassed, errors.New(""))
	for name, c := range map[string]struct {
		builder []wrapper
		rounds  []failures
		want    string
	}{
		"nothing fails":                         {[]wrapper{"a"}, []failures{{}}, "builder=a parser=p layer=l path="},
		"only the innermost failure is blamed":  {[]wrapper{"a", "b"}, []failures{{"builder": first, "parser": first, "path": bypassed}}, "builder=b parser=p layer=l path="},
		"the best wrapper's failure is kept":    {[]wrapper{noWrapper, "a", "b"}, []failures{{"builder": second}, {"builder": first}, {"builder": second}}, "builder!first parser=p layer=l path="},
		"a timeout does not wait for its round": {[]wrapper{"a", "b"}, []failures{{"builder": first, "parser": leftOut(TimedOut, first)}}, "builder=b parser!timed-out layer= path="},
		"a refuted need takes a wrapper away":   {[]wrapper{"a"}, []failures{{"path": bypassed}}, "builder=a parser!needs-other-fix layer= path!bypassed"},
		"a path that cannot run refutes none":   {[]wrapper{"a"}, []failures{{"path": leftOut(CannotRun, first)}}, "builder=a parser=p layer=l path!cannot-run"},
		"a path is mended by a spare wrapper":   {[]wrapper{noWrapper, "a"}, []failures{{"path": bypassed}}, "builder=a parser=p layer=l path="},
		"a right function may stand aside":      {[]wrapper{"a"}, []failures{{"layer": first}}, "builder=a parser=alone(p) layer= path="},
	} {
		chosen := choice{}
		for i, candidates := range [][]wrapper{c.builder, {"p"}, {noWrapper, "l"}, {noWrapper}} {
			chosen[table[i].id] = standing{fix: table[i], candidates: candidates}
		}
		for _, round := range c.rounds {
			tried, before := chosen, chosen.describe(table)
			if chosen = judge(table, tried, round); tried.describe(table) != before {
				t.Errorf("%s: judge changed the choice that it was given", name)
			}
		}
		if got := chosen.describe(table); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRowsNameOnlyRowsOfTheTable(t *testing.T) {
	var ids []string
	for _, row := range fixes {
		if slices.Contains(ids, row.id) || strings.Trim(row.id, "abcdefghijklmnopqrstuvwxyz-") != "" {
			t.Errorf("the id %q is taken, or not in kebab case", row.id)
		}
		ids = append(ids, row.id)
	}
	for _, row := range fixes {
		named := slices.Concat(row.needs, row.wrapsWith, strings.Fields(row.mendedBy))
		for _, fallback := range row.fallbacks {
			named = append(named, fallback.without)
		}
		for _, id := range named {
			if !slices.Contains(ids, id) {
				t.Errorf("%s names %q", row.id, id)
			}
		}
	}
}
