package observe

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"ortbuild/internal/base/wire"
)

func TestHiddenAbsenceHoldsNoNameAndSeesTheFileCome(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	stored := (&Record{Answers: []Answer{HideAbsence(root + "/hunter2/token")}}).Encode()
	if strings.Contains(string(stored), "hunter2") {
		t.Fatalf("the record is %q", stored)
	}
	for _, step := range []struct{ made, want string }{{"other", ""}, {"hunter2", ""}, {"hunter2/token", root + "/hunter2/token appeared"}} {
		if err := os.Mkdir(root+"/"+step.made, 0o777); err != nil {
			t.Fatal(err)
		}
		if got, _ := NewView(Options{}).Check(DecodeRecord(stored), Tolerance{}); got != step.want {
			t.Errorf("after %s: %q, want %q", step.made, got, step.want)
		}
	}
}

func TestAVariableCountsIfAProgramMentionsIt(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("echo $IN_FILE"), 0o666); err != nil {
		t.Fatal(err)
	}
	var r Record
	r.Programs.Add(NewView(Options{Env: []string{"GONE=1"}}), []string{"sh", "-c", "echo ${IN_LINE} $GONE hunter2"}, []string{script})
	if strings.Contains(string(r.Encode()), "hunter2") {
		t.Fatal("the record holds a word of the command line")
	}
	for env, want := range map[string]string{"GONE=1": "", "GONE=1 OTHER=1": "", "OTHER=1": "GONE", "GONE=1 IN_LINE=1": "IN_LINE", "GONE=1 IN_FILE=1": "IN_FILE"} {
		got, _ := NewView(Options{Env: strings.Fields(env)}).Check(DecodeRecord(r.Encode()), Tolerance{})
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s gave %q, want %q", env, got, want)
		}
	}
}

func FuzzRecord(f *testing.F) {
	sample := (&Record{Answers: []Answer{
		KnownMembers("/a/b", Answer{stamps: []pathStamp{{path: "/a/b"}}}, []string{"c", "d"}), {Aspect: Matches, Name: Listing("/a").Question()},
	}}).Encode()
	f.Add(sample[len(recordFormat)+1 : len(sample)-4])
	f.Fuzz(func(t *testing.T, content []byte) {
		frame := wire.NewFrame(recordFormat) // with a right checksum, so that the fuzzer gets past it
		frame.Data = append(frame.Data, content...)
		read := DecodeRecord(frame.Seal())
		if !reflect.DeepEqual(DecodeRecord(read.Encode()), read) {
			t.Fatal("the record changed on saving")
		}
	})
}
