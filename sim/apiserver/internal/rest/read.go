package rest

import (
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	listvalidation "k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
)

func (c *call) get() (response, error) {
	if version := c.query.Get("resourceVersion"); version != "" {
		if err := c.registry.Reached(version); err != nil {
			return response{}, err
		}
	}
	o, err := c.registry.Get(&c.Request)
	return c.object(o, false, err)
}

func (c *call) list() (response, error) {
	selection, options, err := c.listOptions()
	if err != nil {
		return response{}, err
	}
	if !options.Watch {
		return c.items(c.registry.List(&c.Request, selection))
	}
	answer := response{code: http.StatusOK, contentType: c.format.StreamType()}
	w, err := c.registry.Watch(&c.Request, selection)
	if apierrors.IsResourceExpired(err) || apierrors.IsTimeout(err) {
		// A real server has sent its headers by the time that it finds these out.
		answer.body = c.format.AppendEvent(nil, watch.Error, c.format.Status(statusOf(err)))
		return answer, nil
	}
	ctx := c.http.Context()
	answer.stream = &stream{
		watch: w, kind: c.Kind, format: c.format, done: ctx.Done(), why: ctx.Err,
		timeout: time.Duration(ptr.Deref(options.TimeoutSeconds, 0)) * time.Second,
	}
	return answer, err
}

func (c *call) items(list registry.List, err error) (response, error) {
	if err != nil {
		return response{}, err
	}
	return response{
		code: http.StatusOK, contentType: c.format.ContentType(), body: c.format.List(c.Kind, list.ListMeta, list.Items),
	}, nil
}

func (c *call) listOptions() (registry.Selection, *internalversion.ListOptions, error) {
	sent, options := &metav1.ListOptions{}, &internalversion.ListOptions{}
	err := metav1.Convert_url_Values_To_v1_ListOptions(&c.query, sent, nil)
	if err == nil {
		err = internalversion.Convert_v1_ListOptions_To_internalversion_ListOptions(sent, options, nil)
	}
	if err != nil {
		return registry.Selection{}, nil, apierrors.NewBadRequest(err.Error())
	}
	selection := registry.Selection{
		Labels: options.LabelSelector, Fields: options.FieldSelector.Requirements(),
		Version: options.ResourceVersion, Match: options.ResourceVersionMatch, Limit: options.Limit,
		Continue:      options.Continue,
		InitialEvents: options.SendInitialEvents, Bookmarks: options.AllowWatchBookmarks,
	}
	return selection, options, registry.InvalidOptions("ListOptions", listvalidation.ValidateListOptions(options, true))
}
