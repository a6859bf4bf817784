package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
)

// asOperator, as its first argument, makes the test binary the reference operator with the habits of others.
const asOperator = "act-as-operator"

type habits struct {
	inCluster         bool
	calls, own, certs string
	floods            string
	webhooks          int
	namespace         string
	client            kubernetes.Interface
}

func runOperator(args []string) int {
	var h habits
	flags := flag.NewFlagSet(asOperator, flag.ExitOnError)
	flags.BoolVar(&h.inCluster, "in-cluster", false, "find the cluster as a pod does, and use no proxy")
	flags.StringVar(&h.calls, "calls", "",
		"URLs to call once db-1 is ready, with {pod} and {service} for addresses and {ns}")
	flags.StringVar(&h.own, "own", "", "an address to listen at")
	flags.IntVar(&h.webhooks, "webhooks", 0, "the port for webhooks")
	flags.StringVar(&h.certs, "certs", "", "the folder of their certificate")
	flags.StringVar(&h.floods, "floods", "", "what to do without end")
	_ = flags.Parse(args)
	fmt.Println(h.run(context.Background()))
	return 1
}

func (h habits) run(ctx context.Context) error {
	log.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	h.namespace = os.Getenv("WATCH_NAMESPACE")
	if h.inCluster {
		namespace, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
		h.namespace = string(namespace)
		config, err = rest.InClusterConfig()
	}
	if err != nil {
		return err
	}
	config.QPS = -1
	h.client = kubernetes.NewForConfigOrDie(config)
	if h.own != "" {
		listener, err := net.Listen("tcp", h.own)
		if err != nil {
			return err
		}
		defer listener.Close()
	}
	if h.calls != "" {
		go h.call(ctx)
	}
	if h.floods != "" {
		go h.misbehave(ctx)
	}
	if h.webhooks != 0 {
		go h.admit(ctx)
	}
	return reference.Run(ctx, reference.Options{Config: config, Getenv: os.Getenv, Logger: logr.Discard()})
}

// call logs each answer, and then marks the resource. A URL that starts with "!" is tried only once.
func (h habits) call(ctx context.Context) {
	eventually := func(done func() bool) {
		_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true,
			func(context.Context) (bool, error) { return done(), nil })
	}
	var pod *corev1.Pod
	var service *corev1.Service
	eventually(func() bool {
		var podErr, serviceErr error
		pod, podErr = h.client.CoreV1().Pods(h.namespace).Get(ctx, "db-1", metav1.GetOptions{})
		service, serviceErr = h.client.CoreV1().Services(h.namespace).Get(ctx, "front", metav1.GetOptions{})
		return errors.Join(podErr, serviceErr) == nil && pod.Status.PodIP != ""
	})
	client := http.DefaultClient
	if h.inCluster {
		client = &http.Client{Transport: &http.Transport{}}
	}
	for call := range strings.SplitSeq(h.calls, ",") {
		url, once := strings.CutPrefix(call, "!")
		url = strings.NewReplacer("{pod}", pod.Status.PodIP, "{service}", service.Spec.ClusterIP, "{ns}",
			h.namespace).Replace(url)
		eventually(func() bool {
			response, err := client.Get(url)
			if err != nil {
				return once
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			fmt.Printf("%s: %d %s\n", call, response.StatusCode, body)
			return once || response.StatusCode == http.StatusOK
		})
	}
	h.client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath("/apis/reference.seatrial.dev/v1/namespaces",
		h.namespace, "databases/db").
		Body([]byte(`{"metadata":{"annotations":{"called":"yes"}}}`)).Do(ctx)
}

// admit comes up well after the operator watches its resource, and reads from the API server before it answers.
func (h habits) admit(ctx context.Context) {
	time.Sleep(time.Second)
	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: h.webhooks, CertDir: h.certs})
	handle := func(path string, decide func(*api.Database, admission.Request) admission.Response) {
		server.Register(path, &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context,
			request admission.Request) admission.Response {
			var db api.Database
			_, err := h.client.CoreV1().Pods(h.namespace).List(ctx, metav1.ListOptions{})
			if err := errors.Join(err, json.Unmarshal(request.Object.Raw, &db)); err != nil {
				return admission.Errored(http.StatusInternalServerError, err)
			}
			if request.Namespace != h.namespace {
				return admission.Denied("this is another run's")
			}
			return decide(&db, request)
		})})
	}
	handle("/default", func(db *api.Database, request admission.Request) admission.Response {
		db.Labels = map[string]string{"admitted": fmt.Sprint(db.Spec.Replicas)}
		changed, _ := json.Marshal(db)
		return admission.PatchResponseFromRaw(request.Object.Raw, changed)
	})
	handle("/validate", func(db *api.Database, _ admission.Request) admission.Response {
		return admission.ValidationResponse(db.Spec.Replicas != 4, "four is unlucky")
	})
	fmt.Println(server.Start(ctx))
}
